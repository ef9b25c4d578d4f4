package cdp

import (
	"bufio"
	"errors"
	"io"
)

// Pipe is the transport of --remote-debugging-pipe: JSON messages, each ended by a NUL byte.
type Pipe struct {
	reader   *bufio.Reader
	replies  io.Closer
	commands io.WriteCloser
}

// NewPipe takes our ends of the two pipes.
func NewPipe(replies io.ReadCloser, commands io.WriteCloser) *Pipe {
	return &Pipe{reader: bufio.NewReaderSize(replies, 64<<10), replies: replies, commands: commands}
}

// Read returns the next message.
func (p *Pipe) Read() ([]byte, error) {
	message, err := p.reader.ReadBytes(0)
	if err != nil {
		return nil, err
	}
	return message[:len(message)-1], nil
}

// Write sends one message.
func (p *Pipe) Write(message []byte) error {
	_, err := p.commands.Write(append(message, 0))
	return err
}

// Close closes both pipes, which makes the browser exit cleanly.
func (p *Pipe) Close() error { return errors.Join(p.commands.Close(), p.replies.Close()) }
