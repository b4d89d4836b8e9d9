//! Filters and compresses a PNG's rows on every core, as bands that join into one zlib stream.

use rayon::prelude::*;

/// Not tied to the thread count, so that a picture always gives the same file.
const BAND_BYTES: usize = 256 << 10;

const PAETH: u8 = 4;
const ZLIB_HEADER: [u8; 2] = [0x78, 0x01];
/// An empty stored block that is marked as the last.
const LAST_BLOCK: [u8; 5] = [1, 0, 0, 0xff, 0xff];
const ADLER_MODULUS: u64 = 65521;

struct Band {
    /// Whole bytes of deflate blocks, none marked as the last.
    blocks: Vec<u8>,
    /// The length and Adler-32 of what they hold.
    length: usize,
    checksum: u32,
}

/// The pieces of the stream, in order.
pub fn compress_rows(samples: &[u8], row_bytes: usize, pixel_bytes: usize) -> Vec<Vec<u8>> {
    let (band_bytes, blank) = (BAND_BYTES.next_multiple_of(row_bytes), vec![0; row_bytes]);
    let band = |filtered: &mut Vec<u8>, (number, rows): (usize, &[u8])| {
        let mut above = samples[..number * band_bytes].rchunks(row_bytes).next().unwrap_or(&blank);
        filtered.resize(rows.len() / row_bytes * (1 + row_bytes), 0);
        for (line, row) in filtered.chunks_mut(1 + row_bytes).zip(rows.chunks(row_bytes)) {
            line[0] = PAETH;
            filter(&mut line[1..], row, above, pixel_bytes);
            above = row;
        }
        Band::of(filtered)
    };
    let bands: Vec<_> = samples.par_chunks(band_bytes).enumerate().map_init(Vec::new, band).collect();
    let checksum = bands.iter().fold(1, |earlier, band| band.checksum_after(earlier));
    let end = [&LAST_BLOCK[..], &checksum.to_be_bytes()].concat();
    [ZLIB_HEADER.to_vec()].into_iter().chain(bands.into_iter().map(|band| band.blocks)).chain([end]).collect()
}

fn filter(filtered: &mut [u8], row: &[u8], above: &[u8], pixel_bytes: usize) {
    let (first, rest) = filtered.split_at_mut(pixel_bytes);
    first.iter_mut().zip(row.iter().zip(above)).for_each(|(to, (&byte, &up))| *to = byte.wrapping_sub(up));
    let neighbours = row.iter().zip(&above[pixel_bytes..]).zip(above);
    for ((to, &byte), ((&left, &up), &corner)) in rest.iter_mut().zip(&row[pixel_bytes..]).zip(neighbours) {
        *to = byte.wrapping_sub(predicted(left, up, corner));
    }
}

/// The neighbour nearest to `left + up - corner`, worked out within bytes so that it vectorises well.
fn predicted(left: u8, up: u8, corner: u8) -> u8 {
    let (from_left, from_up) = (up.abs_diff(corner), left.abs_diff(corner));
    let (nearer, distance) = if from_left <= from_up { (left, from_left) } else { (up, from_up) };
    let is_between = (left < corner) != (up < corner);
    if is_between && from_left.abs_diff(from_up) < distance { corner } else { nearer }
}

impl Band {
    fn of(bytes: &[u8]) -> Self {
        let stream = fdeflate::compress_to_vec(bytes);
        let (block, checksum) =
            stream[ZLIB_HEADER.len()..].split_last_chunk().expect("zlib ends with a checksum");
        let blocks = if block.len() < bytes.len() { continued(block) } else { stored(bytes) };
        Self { blocks, length: bytes.len(), checksum: u32::from_be_bytes(*checksum) }
    }

    /// The Adler-32 of earlier bytes and then these.
    fn checksum_after(&self, earlier: u32) -> u32 {
        let [[sum, total], [own_sum, own_total]] =
            [earlier, self.checksum].map(|both| [both & 0xffff, both >> 16].map(u64::from));
        let carried = sum + ADLER_MODULUS - 1;
        let total = (total + own_total + self.length as u64 * carried) % ADLER_MODULUS;
        ((total << 16) | ((carried + own_sum) % ADLER_MODULUS)) as u32
    }
}

/// Lets other blocks follow fdeflate's only one, by way of an empty stored block, which ends on a whole byte.
/// The code that ends fdeflate's block ends with a set bit, so the zeros after that are padding.
fn continued(block: &[u8]) -> Vec<u8> {
    let has_room_for_header = block.last().is_some_and(|last| last.leading_zeros() >= 3);
    let empty: &[u8] = if has_room_for_header { &[0, 0, 0xff, 0xff] } else { &[0, 0, 0, 0xff, 0xff] };
    let mut blocks = [block, empty].concat();
    blocks[0] &= !1;
    blocks
}

fn stored(bytes: &[u8]) -> Vec<u8> {
    let mut blocks = Vec::new();
    for piece in bytes.chunks(u16::MAX.into()) {
        let length = piece.len() as u16;
        blocks.extend([&[0][..], &length.to_le_bytes(), &(!length).to_le_bytes(), piece].concat());
    }
    blocks
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn the_prediction_is_that_of_the_png_standard() {
        for [left, up, corner, _] in (0..1_u32 << 24).step_by(7).map(u32::to_le_bytes) {
            let estimate = i32::from(left) + i32::from(up) - i32::from(corner);
            let nearest =
                [left, up, corner].into_iter().min_by_key(|&byte| (estimate - i32::from(byte)).abs());
            assert_eq!(Some(predicted(left, up, corner)), nearest);
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        /// The decoder checks the checksum.
        #[test]
        fn any_bands_join_into_one_stream(
            bands in prop::collection::vec((prop::collection::vec(any::<u8>(), 1..400), 0..8), 1..5),
        ) {
            let bands: Vec<Vec<u8>> = bands.iter().map(|(bytes, calm)| bytes.iter().map(|byte| byte >> calm).collect()).collect();
            let (mut stream, mut checksum) = (ZLIB_HEADER.to_vec(), 1);
            for band in bands.iter().map(|bytes| Band::of(bytes)) {
                checksum = band.checksum_after(checksum);
                stream.extend(band.blocks);
            }
            stream.extend(LAST_BLOCK.into_iter().chain(checksum.to_be_bytes()));
            prop_assert_eq!(fdeflate::decompress_to_vec(&stream).ok(), Some(bands.concat()));
        }
    }
}
