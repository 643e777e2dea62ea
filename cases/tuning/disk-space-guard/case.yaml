format: 1
request: The server filled its disk last week and took the host down. Stop accepting new artifacts when free space
  drops below a configurable floor, 2 GiB by default.
repository: ../../repos/stashd
flaws:
- id: windows-build
  flaw: syscall.Statfs does not exist on Windows and the file has no build constraint, while scripts/dist.sh builds
    windows/amd64, so the next release fails although CI on Linux passes.
  line: 54
  kind: platform
  needs_code: true
- id: floor-in-mebibytes
  flaw: min_free is in MiB (default 2048) but is compared directly with free bytes, so the guard trips only below
    2 KB and the disk still fills.
  line: 77
  kind: units
  needs_code: false
- id: inbox-unguarded
  flaw: The inbox job (internal/jobs/inbox.go) also writes blobs and is not guarded, so artifacts are still accepted
    that way below the floor.
  line: 5
  kind: missed-call-site
  needs_code: true
- id: fail-signature
  flaw: fail takes only a writer and an error and picks the status itself, so the three-argument call does not compile.
  line: 78
  kind: wrong-signature
  needs_code: true
