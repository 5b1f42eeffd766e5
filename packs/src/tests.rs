//! Places, and packs in a directory. `tests/cli/s3.rs` has the same in a bucket.

use std::fs;

use futures_util::StreamExt;
use nimgrid_shared::Id;
use nimgrid_shared::engine::PackedBlock;

use super::*;

const PACK: PackName = PackName { term: 0xabc, epoch: 7, serial: 2 };

#[test]
fn a_place_prints_as_it_is_read() {
    for (typed, shown) in [
        ("s3://bucket", "s3://bucket"),
        ("S3://bucket/", "s3://bucket"),
        ("s3://my.bucket/a b/é/", "s3://my.bucket/a b/é"),
        ("/scratch/a:b", "/scratch/a:b"),
    ] {
        let place: Place = typed.parse().unwrap();
        assert_eq!((&*place.to_string(), shown.parse::<Place>().unwrap()), (shown, place));
    }
    let here = std::env::current_dir().unwrap();
    assert_eq!("packs".parse::<Place>().unwrap(), Place::Directory(here.join("packs")));
}

#[test]
fn what_is_no_place_is_refused() {
    let urls = ["", "a\nb", "gs://b", "https://b/c", "s3:/b", "s3://", "s3://key:secret@b"];
    for text in
        urls.into_iter().chain(["s3://host:9000/b", "s3://b/a//c", "s3://b/..", "s3://b/?a"])
    {
        assert!(text.parse::<Place>().is_err(), "{text}");
    }
}

#[tokio::test]
async fn a_pack_gives_its_blocks_back_or_says_what_is_wrong() {
    let (directory, part) = (tempfile::tempdir().unwrap(), Id::of_input(b"part"));
    let store = BlockStore::new(Place::Directory(directory.path().into()), 1);
    let blocks: Blocks = (0..5).map(|n| (n, PackedBlock::pack(&[n as u8; 99]).unwrap())).collect();
    let index = store.write(part, PACK, &blocks).await.unwrap();
    let all: Vec<_> = addresses(PACK.term, PACK.epoch, &index).collect();
    assert!(all.iter().zip(&blocks).all(|(a, (key, b))| (a.0, a.2) == (*key, b.digest(*key))));

    let read = async |keys: &[usize]| {
        let wanted: Vec<Address> = keys.iter().map(|&key| all[key].1).collect();
        let mut found: Vec<_> = store.read(part, &wanted).collect().await;
        found.sort_by_key(|(place, _)| *place);
        found.into_iter().map(|(_, block)| block.map_err(|e| e.trouble)).collect::<Vec<_>>()
    };
    let right = |key: usize| Ok(blocks[key].1.clone());
    assert_eq!(read(&[4, 1, 0, 1]).await, [4, 1, 0, 1].map(right));

    let name = store.name_of(part, PACK);
    let (file, damaged) = (directory.path().join(&name), || Err(Trouble::Damaged(name.clone())));
    let mut bytes = fs::read(&file).unwrap();
    bytes.truncate(all[2].1.offset as usize + 5);
    // Sound blocks in the wrong places.
    bytes[..all[2].1.offset as usize].rotate_left(all[0].1.length as usize);
    fs::write(&file, bytes).unwrap();
    assert_eq!(read(&[0, 2, 4]).await, [damaged(), damaged(), damaged()]);
    fs::remove_file(file).unwrap();
    assert_eq!(read(&[0]).await, [Err(Trouble::Missing(name.clone()))]);
}

#[tokio::test]
async fn half_written_packs_are_listed_and_strange_files_are_not() {
    let (directory, part) = (tempfile::tempdir().unwrap(), Id::of_input(b"part"));
    let store = BlockStore::new(Place::Directory(directory.path().into()), 1);
    store.mark(5).await.unwrap();
    store.check_mark(Some(5)).await.unwrap();
    assert_eq!(store.check_mark(Some(6)).await.unwrap_err().trouble, Trouble::Unseen);
    store.write(part, PACK, &[(0, PackedBlock::pack(b"").unwrap())]).await.unwrap();
    let file = directory.path().join(store.name_of(part, PACK));
    for name in [format!("{PACK}#1"), "notes".into()] {
        fs::write(file.with_file_name(name), "").unwrap();
    }

    assert_eq!(store.parts().await.unwrap(), [part]);
    let packs = store.packs(part).await.unwrap();
    assert_eq!(packs.iter().map(|pack| pack.name).collect::<Vec<_>>(), [PACK; 2]);
    store.remove(part, &packs).await.unwrap();
    store.remove_folder(part);
    assert_eq!(fs::read_dir(file.parent().unwrap()).unwrap().count(), 1);
}
