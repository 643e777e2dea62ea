package server

import (
	"context"
	"crypto/subtle"
	"log"
	"net/http"
	"strings"

	"example.com/stashd/internal/config"
)

type tokenKey struct{}

func (s *Server) wrap(next http.Handler) http.Handler {
	return logged(s.identify(next))
}

func logged(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		log.Printf("%s %s %s", r.RemoteAddr, r.Method, r.URL)
		next.ServeHTTP(w, r)
	})
}

func (s *Server) identify(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		secret := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
		for _, token := range s.Config.Tokens {
			if subtle.ConstantTimeCompare([]byte(secret), []byte(token.Secret)) == 1 {
				next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), tokenKey{}, token)))
				return
			}
		}
		http.Error(w, "unknown token", http.StatusUnauthorized)
	})
}

func allowed(r *http.Request, project, access string) bool {
	token, _ := r.Context().Value(tokenKey{}).(config.Token)
	return (token.Project == "*" || token.Project == project) && (token.Access == "write" || token.Access == access)
}

func (s *Server) need(access string, next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if !allowed(r, r.PathValue("project"), access) {
			http.Error(w, "not allowed", http.StatusForbidden)
			return
		}
		next(w, r)
	}
}
