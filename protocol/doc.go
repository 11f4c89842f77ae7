// Package protocol is the vocabulary of the commitment protocol: messages,
// replies, their JSON, and the interfaces that an implementation offers.
//
// It holds no rules. A [Message] is any JSON object, kept with its wrong types
// and unlisted fields, so that each engine decides for itself what is malformed.
package protocol
