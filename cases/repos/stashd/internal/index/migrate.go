package index

import "fmt"

type migration struct {
	schema int
	apply  func(*state)
}

var migrations = []migration{
	{1, func(s *state) { s.Artifacts = map[string]Artifact{} }},
	{2, defaultMediaTypes},
	{3, timesInUTC},
}

func migrate(s *state) error {
	if latest := migrations[len(migrations)-1].schema; s.Schema > latest {
		return fmt.Errorf("the index has schema %d, and this release reads up to %d", s.Schema, latest)
	}
	for _, m := range migrations {
		if m.schema > s.Schema {
			m.apply(s)
			s.Schema = m.schema
		}
	}
	return nil
}

func defaultMediaTypes(s *state) {
	for k, a := range s.Artifacts {
		a.MediaType = "application/octet-stream"
		s.Artifacts[k] = a
	}
}

func timesInUTC(s *state) {
	for k, a := range s.Artifacts {
		a.Created = a.Created.UTC()
		s.Artifacts[k] = a
	}
}
