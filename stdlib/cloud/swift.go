package cloud

import (
	"context"
	"fmt"

	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/stdlib/openstack"
	"github.com/stackc/stackc/stdlib/openstack/rest"
	"github.com/stackc/stackc/stdlib/swift"
)

// swiftDriver returns the driver of a type that lives in Swift, and nil for any other.
func swiftDriver(session *openstack.Session, typeName string) (driver.Driver, error) {
	switch typeName {
	case swift.ContainerType:
		service, err := session.Swift()
		if err != nil {
			return nil, err
		}
		return swift.NewContainer(service), nil
	case swift.WaitHandleType, swift.SignalHandleType:
		service, err := session.Swift()
		if err != nil {
			return nil, fmt.Errorf("%s gets its signals through Swift, and this cloud lists none for this region and interface; "+
				"give object_store_endpoint_override, or remove the wait, or in KDSL give the server ready_when_console", typeName)
		}
		return swift.NewHandle(service, typeName), nil
	}
	return nil, nil
}

func (c *Cloud) swift(ctx context.Context) (*rest.Service, error) {
	if err := c.open(ctx); err != nil {
		return nil, err
	}
	return c.session.Swift()
}
