package captcha

import (
	"fmt"
	"math/rand/v2"
	"sync"
)

// Every answer between these is as likely as any other.
const (
	leastAnswer    = 10
	greatestAnswer = 99
)

// pictures makes pictures of sums. Each is drawn anew, and only the memory for the work is used again.
type pictures struct{ painters sync.Pool }

type painter struct {
	canvas  *canvas
	encoder *encoder
}

func (p *pictures) next() (dataURL string, solution int, err error) {
	painter, ok := p.painters.Get().(*painter)
	if !ok {
		if painter, err = newPainter(); err != nil {
			return "", 0, err
		}
	}
	defer p.painters.Put(painter)

	question, solution := newSum()
	picture, err := painter.canvas.draw(question)
	if err != nil {
		return "", 0, err
	}
	dataURL, err = painter.encoder.dataURL(picture)
	return dataURL, solution, err
}

func newPainter() (*painter, error) {
	canvas, err := newCanvas()
	return &painter{canvas, newEncoder()}, err
}

func newSum() (question string, solution int) {
	solution = leastAnswer + rand.N(greatestAnswer-leastAnswer+1)
	term := 1 + rand.N(9)
	if rand.N(2) == 0 {
		return fmt.Sprintf("%d+%d=?", solution-term, term), solution
	}
	return fmt.Sprintf("%d-%d=?", solution+term, term), solution
}
