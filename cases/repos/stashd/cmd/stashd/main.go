package main

import (
	"flag"
	"fmt"
	"log"
	"net/http"
	"path/filepath"
	"time"

	"example.com/stashd/internal/blob"
	"example.com/stashd/internal/config"
	"example.com/stashd/internal/index"
	"example.com/stashd/internal/jobs"
	"example.com/stashd/internal/server"
)

var version = "dev"

func main() {
	path := flag.String("config", "stashd.json", "the configuration file")
	showVersion := flag.Bool("version", false, "print the version")
	flag.Parse()
	if *showVersion {
		fmt.Println(version)
		return
	}
	if err := run(*path); err != nil {
		log.Fatal(err)
	}
}

func run(path string) error {
	cfg, err := config.Load(path)
	if err != nil {
		return err
	}
	blobs, err := blob.Open(filepath.Join(cfg.DataDir, "blobs"))
	if err != nil {
		return err
	}
	idx, err := index.Open(filepath.Join(cfg.DataDir, "index.json"))
	if err != nil {
		return err
	}
	runner := &jobs.Runner{Config: cfg, Index: idx, Blobs: blobs, Now: time.Now}
	go runner.Loop(10 * time.Minute)

	api := &server.Server{Config: cfg, Index: idx, Blobs: blobs, Now: time.Now}
	log.Printf("stashd %s listening on %s", version, cfg.Listen)
	srv := &http.Server{Addr: cfg.Listen, Handler: api.Handler(), ReadHeaderTimeout: 10 * time.Second}
	return srv.ListenAndServe()
}
