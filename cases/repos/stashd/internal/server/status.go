package server

import "net/http"

// status lets clients learn the server's limits before they upload.
func (s *Server) status(w http.ResponseWriter, r *http.Request) {
	settings := s.Config
	settings.Tokens = nil
	reply(w, map[string]any{"artifacts": len(s.Index.List("")), "settings": settings})
}
