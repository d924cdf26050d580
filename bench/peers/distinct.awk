# The peer of `distinct`.
!seen[$0]++
