// Package model holds the schema's types, as gqlgen generates them.
package model
