// Package index records which artifacts exist, in one JSON file.
package index

import (
	"encoding/json"
	"errors"
	"maps"
	"os"
	"sync"
	"time"
)

type Artifact struct {
	Project   string    `json:"project"`
	Name      string    `json:"name"`
	Digest    string    `json:"digest"`
	Size      int64     `json:"size"`
	MediaType string    `json:"media_type"`
	Created   time.Time `json:"created"`
}

type state struct {
	Schema    int                 `json:"schema"`
	Artifacts map[string]Artifact `json:"artifacts"`
}

type Index struct {
	mu    sync.Mutex
	path  string
	state state
}

func Open(path string) (*Index, error) {
	x := &Index{path: path}
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, &x.state)
	}
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, err
	}
	return x, x.update(migrate)
}

// update applies a change and saves it. On any error the index stays as it was.
func (x *Index) update(change func(*state) error) error {
	x.mu.Lock()
	defer x.mu.Unlock()
	next := x.state
	next.Artifacts = maps.Clone(x.state.Artifacts)
	if err := change(&next); err != nil {
		return err
	}
	data, err := json.Marshal(next)
	if err != nil {
		return err
	}
	if err := os.WriteFile(x.path+".tmp", data, 0o640); err != nil {
		return err
	}
	if err := os.Rename(x.path+".tmp", x.path); err != nil {
		return err
	}
	x.state = next
	return nil
}
