package diag

// Code names a kind of problem. Scripts match on codes, so one is never
// renamed or reused.
type Code string

// Reading and parsing.
const (
	UnreadableFile Code = "unreadable-file"
	Encoding       Code = "encoding"
	Syntax         Code = "syntax"
	Limit          Code = "limit"
	RemoteFile     Code = "remote-file"
)

// Declarations and names.
const (
	Duplicate        Code = "duplicate"
	BadDeclaration   Code = "bad-declaration"
	UnknownName      Code = "unknown-name"
	UnknownFunction  Code = "unknown-function"
	UnknownType      Code = "unknown-type"
	UnknownProperty  Code = "unknown-property"
	UnknownAttribute Code = "unknown-attribute"
	MissingProperty  Code = "missing-property"
	UnknownParam     Code = "unknown-param"
	MissingParam     Code = "missing-param"
	Cycle            Code = "cycle"
)

// Values.
const (
	WrongType     Code = "wrong-type"
	BadValue      Code = "bad-value"
	BadArgument   Code = "bad-argument"
	NoSuchKey     Code = "no-such-key"
	Constraint    Code = "constraint"
	KnownTooLate  Code = "known-too-late"
	SecretMisuse  Code = "secret-misuse"
	LeftoverIndex Code = "leftover-index"
	ClaimConflict Code = "claim-conflict"
)

// Heat templates and environment files.
const (
	BadTemplate    Code = "bad-template"
	BadEnvironment Code = "bad-environment"
	NotPorted      Code = "not-ported"
	NoEffect       Code = "no-effect"
)

// What is allowed, but seldom meant.
const (
	UnusedParam     Code = "unused-param"
	CommittedSecret Code = "committed-secret"
	SubnetOverlap   Code = "subnet-overlap"
	OutsideSubnet   Code = "outside-subnet"
	OpenRule        Code = "open-rule"
	BadIgnore       Code = "bad-ignore"
)

// NotDeployable marks what is sound in Heat but beyond stackc. It is a warning
// where a template is only checked, and an error where it is to be deployed.
const NotDeployable Code = "not-deployable"
