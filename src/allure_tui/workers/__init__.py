"""The order in which the tests ran: on which worker, after what, and for how long."""
