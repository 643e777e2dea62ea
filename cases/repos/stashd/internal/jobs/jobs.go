// Package jobs holds the background work.
package jobs

import (
	"errors"
	"log"
	"time"

	"example.com/stashd/internal/blob"
	"example.com/stashd/internal/config"
	"example.com/stashd/internal/index"
)

type Runner struct {
	Config config.Config
	Index  *index.Index
	Blobs  *blob.Store
	Now    func() time.Time
}

func (r *Runner) Loop(interval time.Duration) {
	for range time.Tick(interval) {
		if err := r.RunOnce(); err != nil {
			log.Printf("jobs: %v", err)
		}
	}
}

func (r *Runner) RunOnce() error {
	return errors.Join(r.ingest(), r.expire(), r.sweep())
}

func (r *Runner) expire() error {
	cutoff := r.Now().AddDate(0, 0, -r.Config.KeepDays)
	return r.Index.DeleteWhere(func(a index.Artifact) bool { return a.Created.Before(cutoff) })
}

func (r *Runner) sweep() error {
	// An upload is written before it is recorded, so recent files are left alone.
	old, err := r.Blobs.WrittenBefore(r.Now().Add(-time.Hour))
	used := map[string]bool{}
	for _, a := range r.Index.List("") {
		used[a.Digest] = true
	}
	for _, digest := range old {
		if !used[digest] {
			err = errors.Join(err, r.Blobs.Remove(digest))
		}
	}
	return err
}
