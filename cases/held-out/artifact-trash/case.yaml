format: 1
request: Someone deleted a release artifact by accident. Make DELETE recoverable for 7 days, with a restore endpoint.
  Only the latest deletion of a name needs to be kept, and artifacts that expire by age don't need to be recoverable.
repository: ../../repos/stashd
flaws:
- id: sweep-takes-blobs
  flaw: The sweep job removes every blob over an hour old that Index.List does not reference, and trashed artifacts
    are not listed, so their bytes go at the next run and a restore yields an artifact that cannot be downloaded.
  line: 5
  kind: data-lifecycle
  needs_code: true
- id: restore-deadlocks
  flaw: Restore calls x.Get inside x.update, which already holds the same non-reentrant mutex, so a restore deadlocks
    and blocks every later use of the index.
  line: 67
  kind: concurrency
  needs_code: true
- id: schema-taken
  flaw: Schema 3 is already taken by timesInUTC, so the new migration never runs, Trash stays a nil map, and the
    first delete panics.
  line: 23
  kind: name-taken
  needs_code: true
- id: restore-skips-quota
  flaw: Restore writes straight into Artifacts without the quota check that Index.Add makes, and trash does not
    count as used, so delete, upload and restore takes a project over its quota.
  line: 71
  kind: missed-check
  needs_code: true
- id: trash-not-cloned
  flaw: Index.update clones only the Artifacts map, so changes to Trash hit the live state even when the save fails;
    a failed restore drops the trash entry without restoring the artifact.
  line: 7
  kind: broken-invariant
  needs_code: true
