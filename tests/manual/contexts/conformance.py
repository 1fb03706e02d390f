import qassay
