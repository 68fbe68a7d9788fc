package realgit

// A Mach-O file that Go linked has its build ID at the start of its text.
const (
	headSize    = 32 << 10
	goBuildNote = "\xff Go build ID: "
)
