package cloud

import (
	"fmt"

	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/stdlib/cinder"
	"github.com/stackc/stackc/stdlib/neutron"
	"github.com/stackc/stackc/stdlib/nova"
	"github.com/stackc/stackc/stdlib/openstack"
	"github.com/stackc/stackc/stdlib/rackspace"
	"github.com/stackc/stackc/stdlib/types"
)

// computeDriver returns the driver of a server or of what one boots with, and nil for any other type.
func computeDriver(session *openstack.Session, typeName string) (driver.Driver, error) {
	switch typeName {
	case nova.ServerType:
		if session.Rackspace {
			return rackspace.NewServer(session), nil
		}
		return nova.NewServer(session, neutron.New(session, types.Registry().Type(neutron.PortType))), nil
	case nova.CloudServerType:
		if !session.Rackspace {
			return nil, fmt.Errorf("%s exists only on Rackspace Cloud Servers, which this cloud is not; use %s", typeName, nova.ServerType)
		}
		return rackspace.NewCloudServer(session), nil
	case nova.ServerGroupType:
		if session.Rackspace {
			return nil, fmt.Errorf("there is no %s on Rackspace Cloud Servers; leave it out", typeName)
		}
		return nova.NewServerGroup(session), nil
	case nova.KeyPairType:
		return nova.NewKeyPair(session), nil
	case nova.FlavorType:
		return nova.NewFlavor(session), nil
	case nova.ImageType:
		return nova.NewImage(session), nil
	case cinder.VolumeType:
		return cinder.NewVolume(session), nil
	case cinder.AttachmentType:
		return cinder.NewAttachment(session), nil
	}
	return nil, nil
}
