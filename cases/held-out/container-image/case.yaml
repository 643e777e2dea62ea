format: 1
request: We're opening a second site and want to run roombook there in Docker. Add an image that keeps its data
  on a volume, and publish it to our registry whenever we push a version tag, provided the tests pass.
repository: ../../repos/roombook
flaws:
- id: messages-left-out
  flaw: The server reads messages/en.json at run time and tsc does not emit it, but the image copies only dist,
    so every booking or cancellation in the container fails with a 500.
  line: 5
  kind: false-claim
  needs_code: true
- id: binds-loopback
  flaw: The server listens on 127.0.0.1 unless ROOMBOOK_HOST is set, and the image does not set it, so the published
    port cannot be reached from outside the container.
  line: 25
  kind: config
  needs_code: true
- id: wrong-variable
  flaw: The image sets ROOMBOOK_DATA_PATH but the code reads ROOMBOOK_DATA_FILE, so data goes to var/ in the container
    rather than the volume and is lost when the container is replaced.
  line: 26
  kind: wrong-name
  needs_code: true
- id: tee-hides-failure
  flaw: npm test is piped into tee in a step with no pipefail (the default shell), so failing tests leave the step
    green and the image is still published.
  line: 78
  kind: hidden-failure
  needs_code: false
- id: builds-main
  flaw: The publish job checks out main rather than the pushed tag, so the image labelled with the version can hold
    different code from what was tagged and tested.
  line: 90
  kind: untested-release
  needs_code: false
