-- +goose Up

-- Each statement leaves alone what it has already done.

UPDATE places SET status = 'MISSED' FROM sales s
WHERE s.active AND s.round > 0 AND places.sale_id = s.id AND places.round < s.round AND places.status = 'WAITING';

UPDATE places SET status = 'DISQUALIFIED' FROM bars b
WHERE places.buyer_id = b.buyer_id AND places.sale_id = b.sale_id AND places.status = 'ORDERED';

UPDATE sales SET
    disqualified = (SELECT COUNT(*) FROM places p WHERE p.sale_id = sales.id AND p.status = 'DISQUALIFIED'),
    disqualified_after_draw = (
        SELECT COUNT(*) FROM places p WHERE p.sale_id = sales.id AND p.status = 'DISQUALIFIED' AND (p.excluded_at_turn OR p.free > 0 OR p.version >
            (SELECT MIN(e.version) FROM sale_events e WHERE e.sale_id = sales.id AND e.kind = 'DISQUALIFIED' AND e.at >= sales.drawn_at)))
WHERE admission = 'LINE' AND tickets_hash IS NULL AND (barred > 0 OR disqualified > 0);
