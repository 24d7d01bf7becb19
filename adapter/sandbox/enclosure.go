package sandbox

// ShortTemp is a second name for the temporary folder of an enclosed program, short enough for any socket in it.
const ShortTemp = "/.tmp"
