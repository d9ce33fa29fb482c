"""What a generated package needs to run. specfix copies these modules into it."""
