// Package feed downloads price bars and keeps files of them up to date.
//
// [Open] returns the [Source] for a service. Every source gives the same thing:
// finished bars, oldest first, adjusted for splits and dividends as of the
// download. [Update] extends stored bars with a source's, and [UpdateFile] does
// so for a file.
//
// A service's file says only how to ask for one page and how to read the reply.
// Paging, rate limits, retries and the test for a finished bar are shared. To
// add a service, write such a file and list it in services.
package feed
