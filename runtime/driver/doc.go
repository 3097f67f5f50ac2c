// Package driver is the contract between the runtime and resource types.
//
// Drivers are thin. One sends a request and says what it saw; the runtime does
// the recording, the waiting and the search for a create whose reply was lost.
//
// # Adding a type
//
// Write its schema, and choose there how an object is found when the reply to its
// create is lost. That decides what the [Cloud] must hand out for the type:
//
//   - schema.ByMarker, wherever the create has room for a [Marker]: a [Driver]
//     whose observations show the marker.
//   - schema.ByNewID, where it has none: a [Driver] that is also a [Keyer].
//   - schema.InState, for what no cloud has: only a [Generator].
//
// Any call may be the last before a crash, and may be made again by the next run.
// A request that may have taken effect must fail with an [Error] that is [InDoubt].
// If anyone can reuse an object's name, its id must hold more than the name, or a
// delete could take someone else's object.
//
// # Optional interfaces
//
// The runtime finds the rest by type assertion, so a method with the wrong
// signature is silently never called. Beside the type, assert each one that it is
// meant to have:
//
//	var _ interface {
//		driver.Driver
//		driver.Updater
//	} = (*Volume)(nil)
//
// A plan calls these, none of which may change anything:
//
//   - [Finder] answers a lookup.
//   - [Satisfier] drops a change to a value that the object has already.
//   - [Drifter] finds edits made behind the stack's back. It runs for every object in
//     every plan, so it should judge from what List has read.
//   - [Checker] refuses beforehand what the cloud would refuse.
//   - [Namer] says who holds a name that no two objects can share.
//   - [Annex] keeps a setting that an object and its owner both ask for.
//   - [Reviver] lets a lost object come back with the attributes that it had.
//   - [Host] names the users that would block a delete.
//   - [Identifier], on the Cloud, tells that a name and an id are one thing.
//
// A create calls, in this order:
//
//   - [Generator], for secrets that must be durable before the request leaves.
//   - [Keyer], then Driver.Create, then List and Get until the object is Ready.
//   - [Finisher], for a step that needs the built object.
//   - [Listener], to wait for a guest. A [Pauser] only lets time pass.
//
// And for the rest of an object's life:
//
//   - [Updater] changes it in place. Without one, every change is a replacement.
//   - [Displacer] lets two objects trade what they hold.
//   - [Lagger] holds back readers of attributes that another resource has changed.
//   - [Mailbox] discards the signals of guests that start afresh.
//   - [Tidier] removes what was made for its sake, after Driver.Delete.
//   - [Heir] notes what Create would have, when it is taken over instead.
//   - [Brander] then gives it a marker, and [Matcher] finds one that can take none.
//   - [Tracer] tells whose it is when it has no marker and the state is lost.
package driver
