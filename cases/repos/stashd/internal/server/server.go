// Package server is the HTTP API.
package server

import (
	"encoding/json"
	"errors"
	"log"
	"net/http"
	"time"

	"example.com/stashd/internal/blob"
	"example.com/stashd/internal/config"
	"example.com/stashd/internal/index"
)

type Server struct {
	Config config.Config
	Index  *index.Index
	Blobs  *blob.Store
	Now    func() time.Time
}

func (s *Server) Handler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /v1/status", s.status)
	mux.HandleFunc("GET /v1/projects/{project}/artifacts", s.need("read", s.list))
	mux.HandleFunc("GET /v1/projects/{project}/artifacts/{name}", s.need("read", s.download))
	mux.HandleFunc("PUT /v1/projects/{project}/artifacts/{name}", s.need("write", s.upload))
	mux.HandleFunc("DELETE /v1/projects/{project}/artifacts/{name}", s.need("write", s.remove))
	return s.wrap(mux)
}

func reply(w http.ResponseWriter, value any) {
	w.Header().Set("Content-Type", "application/json")
	if err := json.NewEncoder(w).Encode(value); err != nil {
		log.Printf("reply: %v", err)
	}
}

func fail(w http.ResponseWriter, err error) {
	var tooLarge *http.MaxBytesError
	switch {
	case errors.Is(err, index.ErrNotFound):
		http.Error(w, err.Error(), http.StatusNotFound)
	case errors.Is(err, index.ErrExists):
		http.Error(w, err.Error(), http.StatusConflict)
	case errors.Is(err, index.ErrName):
		http.Error(w, err.Error(), http.StatusBadRequest)
	case errors.Is(err, index.ErrQuota), errors.As(err, &tooLarge):
		http.Error(w, err.Error(), http.StatusRequestEntityTooLarge)
	default:
		log.Printf("error: %v", err)
		http.Error(w, "internal error", http.StatusInternalServerError)
	}
}
