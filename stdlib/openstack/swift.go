package openstack

import "github.com/stackc/stackc/stdlib/openstack/rest"

// ObjectStorage is Swift.
var ObjectStorage = API{Type: "object-store", Name: "Swift", Version: "v1"}

// Swift returns the service, whose calls Do cannot make.
func (s *Session) Swift() (*rest.Service, error) { return s.service(ObjectStorage) }
