module example.com/stashd

go 1.22
