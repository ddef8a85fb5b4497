package order

// Overdue is for the test that holds the sweep against the rule.
var Overdue = overdue
