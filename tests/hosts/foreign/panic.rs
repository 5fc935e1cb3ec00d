// A panic passes through compiled frames, and weft can be used again.
use std::ffi::{c_char, c_void};
use std::ptr::{null, null_mut};

type Handle = *mut c_void;
const I64: u32 = 2;

#[link(name = "weft")]
extern "C-unwind" {
    fn weft_engine_new(engine: *mut Handle) -> Handle;
    fn weft_signature_new(engine: Handle, parameters: *const u32, count: u32, results: *const u32, result_count: u32) -> Handle;
    fn weft_function_new(engine: Handle, name: *const c_char, signature: Handle, flags: u32,
                         build: unsafe extern "C" fn(Handle, Handle), data: Handle) -> Handle;
    fn weft_parameter(builder: Handle, index: u32) -> u32;
    fn weft_symbol(builder: Handle, name: *const c_char, address: usize) -> u32;
    fn weft_call_c(builder: Handle, signature: Handle, target: u32, arguments: *const u32, result: *mut u32);
    fn weft_return(builder: Handle, results: *const u32);
    fn weft_run(thread: Handle, function: Handle, context: *const c_void, arguments: *const i64, results: *mut i64) -> Handle;
}

extern "C-unwind" fn half(n: i64) -> i64 {
    assert!(n % 2 == 0);
    n / 2
}

unsafe extern "C" fn build(builder: Handle, signature: Handle) {
    let mut result = 0;
    let target = weft_symbol(builder, b"half\0".as_ptr().cast(), half as *const () as usize);
    weft_call_c(builder, signature, target, &weft_parameter(builder, 0), &mut result);
    weft_return(builder, &result);
}

fn main() {
    std::panic::set_hook(Box::new(|_| ()));
    let mut engine = null_mut();
    let function = unsafe {
        weft_engine_new(&mut engine);
        let signature = weft_signature_new(engine, &I64, 1, &I64, 1);
        weft_function_new(engine, b"f\0".as_ptr().cast(), signature, 0, build, signature)
    };
    let results = [3, 8].map(|n| {
        std::panic::catch_unwind(|| {
            let mut datum = [n, 0];
            unsafe { weft_run(null_mut(), function, null(), datum.as_ptr(), datum.as_mut_ptr()) };
            datum[0]
        })
        .ok()
    });
    println!("{results:?}"); // prints [None, Some(4)]
}
