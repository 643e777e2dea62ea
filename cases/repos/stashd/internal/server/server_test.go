package server

import (
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"example.com/stashd/internal/blob"
	"example.com/stashd/internal/config"
	"example.com/stashd/internal/index"
)

const appZip = "/v1/projects/web/artifacts/app.zip"

func newServer(t *testing.T) *Server {
	t.Helper()
	blobs, err := blob.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	idx, err := index.Open(filepath.Join(t.TempDir(), "index.json"))
	if err != nil {
		t.Fatal(err)
	}
	cfg := config.Default()
	cfg.Tokens = []config.Token{
		{Secret: "writer", Project: "web", Access: "write"},
		{Secret: "reader", Project: "web", Access: "read"},
		{Secret: "outsider", Project: "docs", Access: "write"},
	}
	return &Server{Config: cfg, Index: idx, Blobs: blobs, Now: time.Now}
}

// expect makes a request, checks its status and returns its body.
func expect(t *testing.T, s *Server, status int, token, method, path, body string) string {
	t.Helper()
	r := httptest.NewRequest(method, path, strings.NewReader(body))
	r.Header.Set("Authorization", "Bearer "+token)
	w := httptest.NewRecorder()
	s.Handler().ServeHTTP(w, r)
	if w.Code != status {
		t.Fatalf("%s %s: got %d, want %d", method, path, w.Code, status)
	}
	return w.Body.String()
}

func TestRoundTrip(t *testing.T) {
	s := newServer(t)
	expect(t, s, 200, "writer", "PUT", appZip, "hello")
	expect(t, s, 409, "writer", "PUT", appZip, "again")
	if got := expect(t, s, 200, "reader", "GET", appZip, ""); got != "hello" {
		t.Fatalf("got %q", got)
	}
	expect(t, s, 204, "writer", "DELETE", appZip, "")
	expect(t, s, 404, "reader", "GET", appZip, "")
}

func TestAccess(t *testing.T) {
	s := newServer(t)
	expect(t, s, 403, "reader", "PUT", appZip, "hello")
	expect(t, s, 403, "outsider", "GET", appZip, "")
}

func TestQuota(t *testing.T) {
	s := newServer(t)
	s.Config.ProjectQuota = 1
	expect(t, s, 413, "writer", "PUT", appZip, strings.Repeat("x", 1<<20+1))
}
