// Model-written from the published descriptions of the commitment protocol.
module commitment

go 1.22
