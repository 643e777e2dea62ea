VERSION ?= $(shell git describe --tags --always)

.PHONY: build test dist

build:
	go build -ldflags "-X main.version=$(VERSION)" -o bin/stashd ./cmd/stashd

test:
	go vet ./...
	go test ./...

dist:
	sh scripts/dist.sh $(VERSION)
