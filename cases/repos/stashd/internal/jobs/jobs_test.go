package jobs

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"example.com/stashd/internal/blob"
	"example.com/stashd/internal/config"
	"example.com/stashd/internal/index"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newRunner returns a runner that has imported web/app.zip from its inbox.
func newRunner(t *testing.T) *Runner {
	t.Helper()
	blobs, err := blob.Open(t.TempDir())
	must(t, err)
	idx, err := index.Open(filepath.Join(t.TempDir(), "index.json"))
	must(t, err)
	r := &Runner{Config: config.Default(), Index: idx, Blobs: blobs, Now: time.Now}
	r.Config.InboxDir = t.TempDir()
	must(t, os.Mkdir(filepath.Join(r.Config.InboxDir, "web"), 0o750))
	must(t, os.WriteFile(filepath.Join(r.Config.InboxDir, "web", "app.zip"), []byte("zip"), 0o640))
	must(t, r.RunOnce())
	return r
}

func TestOldArtifactsGo(t *testing.T) {
	r := newRunner(t)
	a, err := r.Index.Get("web", "app.zip")
	must(t, err)
	r.Now = func() time.Time { return time.Now().AddDate(0, 0, 31) }
	must(t, r.RunOnce())
	if _, err := r.Blobs.Get(a.Digest); err == nil || len(r.Index.List("")) != 0 {
		t.Fatal("the artifact is still there")
	}
}
