package realgit

// An ELF file that Go linked has a note named "Go" in its first page.
const (
	headSize    = 4 << 10
	goBuildNote = "\x04\x00\x00\x00Go\x00\x00"
)
