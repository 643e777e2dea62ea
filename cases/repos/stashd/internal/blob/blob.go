// Package blob stores file contents under their SHA-256 digest.
package blob

import (
	"crypto/sha256"
	"encoding/hex"
	"io"
	"os"
	"path/filepath"
	"time"
)

type Store struct{ dir string }

func Open(dir string) (*Store, error) {
	return &Store{dir}, os.MkdirAll(dir, 0o750)
}

func (s *Store) Put(r io.Reader) (digest string, size int64, err error) {
	tmp, err := os.CreateTemp(s.dir, "upload-")
	if err != nil {
		return "", 0, err
	}
	defer os.Remove(tmp.Name())
	hash := sha256.New()
	size, err = io.Copy(io.MultiWriter(tmp, hash), r)
	if closeErr := tmp.Close(); err == nil {
		err = closeErr
	}
	if err != nil {
		return "", 0, err
	}
	digest = hex.EncodeToString(hash.Sum(nil))
	return digest, size, os.Rename(tmp.Name(), filepath.Join(s.dir, digest))
}

func (s *Store) Get(digest string) (*os.File, error) {
	return os.Open(filepath.Join(s.dir, digest))
}

func (s *Store) Remove(digest string) error {
	return os.Remove(filepath.Join(s.dir, digest))
}

// WrittenBefore lists the files last written before the cutoff.
func (s *Store) WrittenBefore(cutoff time.Time) ([]string, error) {
	entries, err := os.ReadDir(s.dir)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.ModTime().Before(cutoff) {
			names = append(names, entry.Name())
		}
	}
	return names, nil
}
