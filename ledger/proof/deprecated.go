package proof

// Deprecated: Use FiledMessage.
type Letter = FiledMessage
