function clip(x: int) returns (y: int);
let
  y = if x < 0 then 0 else x;
tel
