// Unchecked views of memory that TypeScript has laid out. An instance is just an address.

@unmanaged
export class Ints {
  @inline @operator('[]') get(index: i32): i32 {
    return load<i32>(changetype<usize>(this) + ((<usize>index) << 2));
  }

  @inline @operator('[]=') set(index: i32, value: i32): void {
    store<i32>(changetype<usize>(this) + ((<usize>index) << 2), value);
  }
}

@unmanaged
export class Floats {
  @inline @operator('[]') get(index: i32): f64 {
    return load<f64>(this.address(index));
  }

  @inline @operator('[]=') set(index: i32, value: f64): void {
    store<f64>(this.address(index), value);
  }

  @inline address(index: i32): usize {
    return changetype<usize>(this) + ((<usize>index) << 3);
  }
}

@unmanaged
export class Singles {
  @inline @operator('[]') get(index: i32): f32 {
    return load<f32>(this.address(index));
  }

  @inline @operator('[]=') set(index: i32, value: f32): void {
    store<f32>(this.address(index), value);
  }

  @inline address(index: i32): usize {
    return changetype<usize>(this) + ((<usize>index) << 2);
  }
}

@unmanaged
export class Arc {
  source: i32;
  sink: i32;
  cost: f64;
}

@unmanaged
export class Arcs {
  @inline @operator('[]') get(index: i32): Arc {
    return changetype<Arc>(changetype<usize>(this) + ((<usize>index) << 4));
  }

  @inline put(index: i32, source: i32, sink: i32, cost: f64): void {
    const arc = this.get(index);
    arc.source = source;
    arc.sink = sink;
    arc.cost = cost;
  }
}
