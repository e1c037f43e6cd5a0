"""Tests of `errcontract proxy`."""
