package diag

// Planning against a cloud and a stack's state.
const (
	CloudFailure    Code = "cloud-failure"
	WrongTarget     Code = "wrong-target"
	NotInCloud      Code = "not-in-cloud"
	OverQuota       Code = "over-quota"
	ForgottenParam  Code = "forgotten-param"
	ImmutableParam  Code = "immutable-param"
	ForbiddenChange Code = "forbidden-change"
	Protected       Code = "protected"
	InUse           Code = "in-use"
	TakenAlong      Code = "taken-along"
	LeftBehind      Code = "left-behind"
	Recovered       Code = "recovered"
	OtherCopy       Code = "other-copy"
	Unrecorded      Code = "unrecorded"
	Renamed         Code = "renamed"
	Unbatched       Code = "unbatched"
)
