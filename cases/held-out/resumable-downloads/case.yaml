format: 1
request: Big downloads over the VPN keep dropping and start again from zero. Support resuming them, and let CI skip
  a download when it already has the same file.
repository: ../../repos/stashd
flaws: []
