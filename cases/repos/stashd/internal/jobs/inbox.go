package jobs

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"example.com/stashd/internal/index"
)

// ingest imports <inbox>/<project>/<name>, for builders that cannot reach the API.
// They write to a name that starts with a dot, and rename the file when it is complete.
func (r *Runner) ingest() error {
	if r.Config.InboxDir == "" {
		return nil
	}
	paths, err := filepath.Glob(filepath.Join(r.Config.InboxDir, "*", "*"))
	for _, path := range paths {
		if !strings.HasPrefix(filepath.Base(path), ".") {
			err = errors.Join(err, r.ingestFile(path))
		}
	}
	return err
}

func (r *Runner) ingestFile(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	digest, size, err := r.Blobs.Put(file)
	file.Close()
	if err != nil {
		return err
	}
	a := index.Artifact{
		Project:   filepath.Base(filepath.Dir(path)),
		Name:      filepath.Base(path),
		Digest:    digest,
		Size:      size,
		MediaType: "application/octet-stream",
		Created:   r.Now().UTC(),
	}
	if err := r.Index.Add(a, r.Config.QuotaBytes()); err != nil {
		return err
	}
	return os.Remove(path)
}
