package server

import (
	"cmp"
	"io"
	"log"
	"net/http"
	"strconv"

	"example.com/stashd/internal/index"
)

func (s *Server) list(w http.ResponseWriter, r *http.Request) {
	reply(w, s.Index.List(r.PathValue("project")))
}

func (s *Server) upload(w http.ResponseWriter, r *http.Request) {
	digest, size, err := s.Blobs.Put(http.MaxBytesReader(w, r.Body, s.Config.MaxUploadBytes()))
	if err != nil {
		fail(w, err)
		return
	}
	a := index.Artifact{
		Project:   r.PathValue("project"),
		Name:      r.PathValue("name"),
		Digest:    digest,
		Size:      size,
		MediaType: cmp.Or(r.Header.Get("Content-Type"), "application/octet-stream"),
		Created:   s.Now().UTC(),
	}
	if err := s.Index.Add(a, s.Config.QuotaBytes()); err != nil {
		fail(w, err)
		return
	}
	reply(w, a)
}

func (s *Server) download(w http.ResponseWriter, r *http.Request) {
	a, err := s.Index.Get(r.PathValue("project"), r.PathValue("name"))
	if err != nil {
		fail(w, err)
		return
	}
	file, err := s.Blobs.Get(a.Digest)
	if err != nil {
		fail(w, err)
		return
	}
	defer file.Close()
	w.Header().Set("Content-Type", a.MediaType)
	w.Header().Set("Content-Disposition", `attachment; filename="`+a.Name+`"`)
	w.Header().Set("Content-Length", strconv.FormatInt(a.Size, 10))
	if _, err := io.Copy(w, file); err != nil {
		log.Printf("download: %v", err)
	}
}

func (s *Server) remove(w http.ResponseWriter, r *http.Request) {
	if err := s.Index.Delete(r.PathValue("project"), r.PathValue("name")); err != nil {
		fail(w, err)
		return
	}
	w.WriteHeader(http.StatusNoContent)
}
