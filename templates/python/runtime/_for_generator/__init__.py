"""What errcontract itself uses of the runtime. This folder is not part of the output."""
