package kernel

import (
	"github.com/assay/assay/internal/kernel/gpu"
)

// A tape is the work that a card has been given and has not begun. A launch
// costs more than most operations do, so as many as can be share one:
//
//   - If a fit's slab fits in local memory, one work-group plays the whole tape there.
//   - Otherwise the tape is cut into stretches, a launch each. Most operations
//     treat each example on its own, so a work-group can take a few columns
//     through many of them without waiting for the other groups.
//
// The cuts change no result.
type tape struct {
	commands   []gpu.Command
	stretches  []stretch
	begun      int       // stretches so far, on this tape and earlier ones
	payload    []float32 // the values to write
	replyCells int       // those to read, which follow them
	gathers    bool      // a command reads the next launch's table and index
}

type stretch struct {
	from     int
	byColumn bool
	// For a lone command, the work-groups that it can keep busy. By column, the most blocks in a row.
	groups int
	// Every view starts at a multiple of so many blocks. If the count of groups
	// divides it, a column of a home is the same group's through all its views.
	period int
}

// record adds a command, whose rows and columns are those of its first operand unless it says otherwise.
func (d *card) record(c gpu.Command, operands ...*Matrix) {
	if c.Cols == 0 {
		c.Rows, c.Cols = int32(operands[0].shape.Rows), int32(operands[0].shape.Cols)
	}
	for i := range c.Views {
		if c.Views[i].At = -1; i < len(operands) && operands[i] != nil {
			m := operands[i]
			c.Views[i] = gpu.View{At: int32(m.at), RowStep: int32(m.rowStep), ColStep: int32(m.colStep)}
		}
	}
	d.commands = append(d.commands, c)
}

func (d *card) begin(s stretch) {
	s.from = len(d.commands)
	d.stretches = append(d.stretches, s)
	d.begun++
}

// alone adds a command whose items, so many, any thread may take.
func (d *card) alone(c gpu.Command, items int, operands ...*Matrix) {
	d.begin(stretch{groups: (items + gpu.Threads - 1) / gpu.Threads})
	d.record(c, operands...)
}

// byColumn adds a command that writes its first operands, so many, and treats
// each column on its own. shared, if not nil, is the operand that they all read.
func (d *card) byColumn(c gpu.Command, writes int, shared *Matrix, operands ...*Matrix) {
	joins := len(d.stretches) > 0 && d.stretches[len(d.stretches)-1].byColumn && (shared == nil || shared.home.written != d.begun)
	for _, m := range operands[:writes] {
		joins = joins && m.home.shared != d.begun
	}
	if !joins {
		d.begin(stretch{byColumn: true})
	}
	d.record(c, operands...)
	s := &d.stretches[len(d.stretches)-1]
	s.groups = max(s.groups, int(d.commands[len(d.commands)-1].Cols)/Lanes)
	for i, m := range operands {
		if m != nil && m != shared {
			s.period = gcd(s.period, m.column/Lanes)
		}
		if i < writes {
			m.home.written = d.begun
		}
	}
	if c.Op == gpu.Each { // whose cells are a batch's width apart
		s.period = gcd(s.period, int(c.Cols)/Lanes)
	}
	if shared != nil {
		shared.home.shared = d.begun
	}
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// groupsFor returns each fit's count of work-groups. Beyond a few thousand in
// all they only queue, and then fewer, with more work each, do better.
func (s stretch) groupsFor(fits int) int {
	const plenty = 4096
	groups := min(s.groups, max(plenty/fits, 1))
	for s.period%groups != 0 {
		groups--
	}
	return groups
}

// playIfLong bounds a tape's memory, and how long a launch keeps the card from anything else.
func (d *card) playIfLong() {
	const mostCommands, mostPayload = 4096, 1 << 24
	if len(d.commands) >= mostCommands || len(d.payload) >= mostPayload {
		d.play()
	}
}

func (d *card) playIfUses(index *Index) {
	if d.gathers && d.next.Index == index.buffer {
		d.play()
	}
}

// play starts the tape on the card, and begins a new one.
func (d *card) play() {
	if len(d.commands) == 0 {
		return
	}
	l := &d.next
	d.growSlabs()
	d.room(&l.Scratch, 4*d.fits*d.scratchCells)
	d.room(&l.Payload, 4*int(d.count32(len(d.payload)+d.replyCells)))
	d.room(&l.Tape, len(bytesOf(d.commands[:cap(d.commands)])))
	d.upload(l.Payload, 0, bytesOf(d.payload))
	d.upload(l.Tape, 0, bytesOf(d.commands))

	// A larger slab would leave too few groups on a multiprocessor to hide their waits.
	const mostResident, driversShare = 47 << 10, 1 << 10
	l.FitCount, l.ScratchCells = len(d.going), int32(d.scratchCells)
	if l.Resident = 4*int(l.SlabCells) <= min(d.LocalMemory-driversShare, mostResident); l.Resident {
		d.stretches = append(d.stretches[:0], stretch{groups: 1})
	}
	for i, s := range d.stretches {
		l.From, l.To, l.Groups, l.ByColumn = int32(s.from), int32(len(d.commands)), int32(s.groupsFor(l.FitCount)), 0
		if i+1 < len(d.stretches) {
			l.To = int32(d.stretches[i+1].from)
		}
		if s.byColumn {
			l.ByColumn = 1
		}
		if d.err == nil {
			d.fail(d.queue.Launch(l))
		}
	}
	d.tape = tape{commands: d.commands[:0], stretches: d.stretches[:0], payload: d.payload[:0], begun: d.begun}
}
