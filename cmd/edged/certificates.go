// Many cameras' own certificates have a negative serial number, for which Go would not even read them.
//go:debug x509negativeserial=1

package main
