package schema

// Part describes things, such as a server's volumes, that an object's delete
// either takes with it or leaves behind.
type Part struct {
	// What names the thing, as a Claim does, and Type is the type that makes one.
	What string `json:"what"`
	Type string `json:"type"`
	// Each is the list that has an item for each. The rest are fields of an item.
	Each string `json:"each"`
	// Named gives the name or id of one that exists.
	Named string `json:"named"`
	// MadeFrom lists the fields that have the cloud make one.
	MadeFrom []string `json:"made_from"`
	// DeletedIf is true where it goes with the object.
	DeletedIf string `json:"deleted_if"`
}
