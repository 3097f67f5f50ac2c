package schema

// Follow says that some attributes change with other resources: a network's
// subnets with each subnet that names it, a server's addresses with its ports.
type Follow struct {
	Attributes []string `json:"attributes"`
	// Type is the type of the other resources.
	Type string `json:"type"`
	// Mine and Theirs are paths in the inputs of each, at which the two must have
	// the same value. One that is left out stands for the resource itself.
	Mine   string `json:"mine"`
	Theirs string `json:"theirs"`
	// Changes lists their properties whose change in place counts. With Theirs, so
	// does their coming or going.
	Changes []string `json:"changes"`
	// Appends says that only the ends of the lists in the attributes change. A plan
	// relies on the rest, so that a new floating IP replaces nothing that reads a fixed one.
	Appends bool `json:"appends"`
	// ByName, in place of the paths, says that the attributes are maps with an
	// entry under the id of each such resource, and another under its name.
	ByName bool `json:"by_name"`
}
