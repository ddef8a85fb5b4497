package export

import (
	"fmt"
	"time"

	"github.com/google/uuid"
)

func timeCell(t *time.Time, zone *time.Location) string {
	if t == nil {
		return ""
	}
	return t.In(zone).Format(time.RFC3339)
}

// numberCell writes an order's number, which may look like 00123456 or 1234E567.
func numberCell(order uuid.UUID) string { return fmt.Sprintf("\t%X", order[12:]) }
