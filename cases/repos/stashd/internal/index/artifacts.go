package index

import (
	"errors"
	"regexp"
	"sort"
)

var (
	ErrNotFound = errors.New("no such artifact")
	ErrExists   = errors.New("the artifact exists already")
	ErrQuota    = errors.New("the project is over its quota")
	ErrName     = errors.New("names may hold letters, digits, dots, dashes and underscores")
)

var validName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,127}$`)

func key(project, name string) string { return project + "/" + name }

// Add records a new artifact. A name is never overwritten.
func (x *Index) Add(a Artifact, quota int64) error {
	if !validName.MatchString(a.Project) || !validName.MatchString(a.Name) {
		return ErrName
	}
	return x.update(func(s *state) error {
		if _, ok := s.Artifacts[key(a.Project, a.Name)]; ok {
			return ErrExists
		}
		used := a.Size
		for _, other := range s.Artifacts {
			if other.Project == a.Project {
				used += other.Size
			}
		}
		if used > quota {
			return ErrQuota
		}
		s.Artifacts[key(a.Project, a.Name)] = a
		return nil
	})
}

func (x *Index) Get(project, name string) (Artifact, error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	a, ok := x.state.Artifacts[key(project, name)]
	if !ok {
		return a, ErrNotFound
	}
	return a, nil
}

func (x *Index) Delete(project, name string) error {
	return x.update(func(s *state) error {
		if _, ok := s.Artifacts[key(project, name)]; !ok {
			return ErrNotFound
		}
		delete(s.Artifacts, key(project, name))
		return nil
	})
}

// DeleteWhere removes every artifact that matches, in one write.
func (x *Index) DeleteWhere(match func(Artifact) bool) error {
	return x.update(func(s *state) error {
		for k, a := range s.Artifacts {
			if match(a) {
				delete(s.Artifacts, k)
			}
		}
		return nil
	})
}

// List returns a project's artifacts by name, or every project's for "".
func (x *Index) List(project string) []Artifact {
	x.mu.Lock()
	defer x.mu.Unlock()
	list := []Artifact{}
	for _, a := range x.state.Artifacts {
		if project == "" || a.Project == project {
			list = append(list, a)
		}
	}
	sort.Slice(list, func(i, j int) bool { return list[i].Name < list[j].Name })
	return list
}
