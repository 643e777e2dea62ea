format: 1
request: Release builds vanish after 30 days along with everything else. Let anyone with write access pin an artifact,
  so that it never expires and can't be deleted until it's unpinned.
repository: ../../repos/stashd
flaws: []
