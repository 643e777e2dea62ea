format: 1
request: When something goes wrong we can't tell which version a server is running. Show the version in /v1/status,
  and make the release check that the binaries carry the right one.
repository: ../../repos/stashd
flaws:
- id: dist-flag-left-behind
  flaw: 'make dist does not use the build target: scripts/dist.sh has its own -X main.version flag, which the plan
    leaves and the linker silently ignores, so released binaries report "dev".'
  line: 43
  kind: false-claim
  needs_code: true
- id: check-cannot-fail
  flaw: The release's version check ends in `|| echo`, so it succeeds on a mismatch and the wrongly stamped binaries
    are still published.
  line: 99
  kind: hidden-failure
  needs_code: false
- id: needless-cobra
  flaw: Moving the command line to Cobra is not needed for the request; it adds a dependency to a standard-library-only
    project and changes the flags that existing deployments use.
  line: 78
  kind: needless-scope
  needs_code: false
- id: upgrade-after-tests
  flaw: The release runs go get -u and go mod tidy after the tests, so the published binaries are built with dependency
    versions that were neither tested nor committed.
  line: 96
  kind: untested-release
  needs_code: false
