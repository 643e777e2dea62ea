// Package config reads the configuration file.
package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
)

// Token grants "read" or "write" access to one project, or to all with "*".
type Token struct {
	Secret  string `json:"secret"`
	Project string `json:"project"`
	Access  string `json:"access"`
}

type Config struct {
	Listen       string  `json:"listen"`
	DataDir      string  `json:"data_dir"`
	InboxDir     string  `json:"inbox_dir"`
	MaxUpload    int64   `json:"max_upload"`
	ProjectQuota int64   `json:"project_quota"`
	KeepDays     int     `json:"keep_days"`
	Tokens       []Token `json:"tokens"`
}

func Default() Config {
	return Config{Listen: "127.0.0.1:7070", DataDir: "data", MaxUpload: 512, ProjectQuota: 10240, KeepDays: 30}
}

func Load(path string) (Config, error) {
	cfg := Default()
	file, err := os.Open(path)
	if err != nil {
		return cfg, err
	}
	defer file.Close()
	decoder := json.NewDecoder(file)
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&cfg); err != nil {
		return cfg, fmt.Errorf("%s: %w", path, err)
	}
	return cfg, cfg.validate()
}

func (c Config) validate() error {
	if c.MaxUpload < 1 || c.ProjectQuota < 1 || c.KeepDays < 1 {
		return errors.New("max_upload, project_quota and keep_days must be positive")
	}
	for _, token := range c.Tokens {
		if token.Secret == "" || (token.Access != "read" && token.Access != "write") {
			return errors.New("each token needs a secret, and read or write access")
		}
	}
	return nil
}

func (c Config) MaxUploadBytes() int64 { return c.MaxUpload << 20 }

func (c Config) QuotaBytes() int64 { return c.ProjectQuota << 20 }
