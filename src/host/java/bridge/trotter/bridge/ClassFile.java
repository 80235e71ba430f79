package trotter.bridge;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What a class declares and what its code refers to, by chapter 4 of the JVM's specification. */
final class ClassFile {
    /** A class, as in "a/b/C", and perhaps a member of it, as in "size:()I". */
    static final class Reference {
        final String owner;
        final String member;

        Reference(String owner, String member) {
            this.owner = owner;
            this.member = member;
        }
    }

    private static final int UTF8 = 1, CLASS = 7, FIELD = 9, INTERFACE_METHOD = 11, STATIC = 8, SYNTHETIC = 0x1000;
    /** The bytes of an entry of the pool, by its tag. */
    private static final int[] ENTRY_SIZES = {0, 0, 0, 4, 4, 8, 8, 2, 2, 4, 4, 4, 4, 0, 0, 3, 2, 4, 4, 2, 2};
    /** The bytes of an instruction, by its opcode; 0 where that varies. */
    private static final String INSTRUCTION_SIZES =
        "1111111111111111232332222211111111111111111111111111112222211111"
        + "1111111111111111111111111111111111111111111111111111111111111111"
        + "1111311111111111111111111333333333333333320011111133333335532311"
        + "3311043355";

    final List<String> supers = new ArrayList<>();
    /** Each field and method, with what its code refers to. */
    final Map<String, List<Reference>> members = new LinkedHashMap<>();
    /** The static members, but for the initialiser and lambdas. They run only where they are named. */
    final Set<String> statics = new HashSet<>();
    boolean mentionsPig;

    private final int[] tags;
    private final long[] entries;
    private final String[] texts;

    /** Null if the class path lacks it. */
    static ClassFile read(String name) throws IOException {
        try (InputStream in = ClassFile.class.getClassLoader().getResourceAsStream(name + ".class")) {
            return in == null ? null : new ClassFile(new DataInputStream(new BufferedInputStream(in)));
        }
    }

    private ClassFile(DataInputStream in) throws IOException {
        in.readLong();
        tags = new int[in.readUnsignedShort()];
        entries = new long[tags.length];
        texts = new String[tags.length];
        for (int i = 1; i < tags.length; i += ENTRY_SIZES[tags[i]] == 8 ? 2 : 1) {
            tags[i] = in.readUnsignedByte();
            texts[i] = tags[i] == UTF8 ? in.readUTF() : "";
            mentionsPig |= texts[i].contains("org/apache/pig/");
            for (int left = ENTRY_SIZES[tags[i]]; left > 0; left--)
                entries[i] = entries[i] << 8 | in.readUnsignedByte();
        }
        in.readInt();
        int parent = in.readUnsignedShort();
        if (parent != 0)
            supers.add(texts[low(parent)]);
        for (int left = in.readUnsignedShort(); left > 0; left--)
            supers.add(texts[low(in.readUnsignedShort())]);
        readMembers(in);
        readMembers(in);
    }

    private int low(int entry) {
        return (int) entries[entry] & 0xFFFF;
    }

    private int high(int entry) {
        return (int) (entries[entry] >>> 16);
    }

    private void readMembers(DataInputStream in) throws IOException {
        for (int left = in.readUnsignedShort(); left > 0; left--) {
            int access = in.readUnsignedShort();
            String member = texts[in.readUnsignedShort()] + ":" + texts[in.readUnsignedShort()];
            members.put(member, new ArrayList<Reference>());
            if ((access & (STATIC | SYNTHETIC)) == STATIC && !member.startsWith("<"))
                statics.add(member);
            for (int attributes = in.readUnsignedShort(); attributes > 0; attributes--) {
                boolean isCode = texts[in.readUnsignedShort()].equals("Code");
                byte[] content = new byte[in.readInt()];
                in.readFully(content);
                if (isCode)
                    readCode(ByteBuffer.wrap(content), members.get(member));
            }
        }
    }

    /** The instructions start 8 bytes in, which keeps a switch's alignment. */
    private void readCode(ByteBuffer code, List<Reference> found) {
        for (int at = 8, end = 8 + code.getInt(4); at < end; at += instructionSize(code, at)) {
            int opcode = code.get(at) & 0xFF;
            boolean namesEntry = opcode >= 178 && opcode <= 193 && opcode != 188 && opcode != 190 && opcode != 191;
            int entry = namesEntry ? code.getChar(at + 1) : 0;
            if (tags[entry] == CLASS)
                found.add(new Reference(texts[low(entry)], null));
            else if (tags[entry] >= FIELD && tags[entry] <= INTERFACE_METHOD)
                found.add(new Reference(texts[low(high(entry))],
                                        texts[high(low(entry))] + ":" + texts[low(low(entry))]));
        }
    }

    private static int instructionSize(ByteBuffer code, int at) {
        int table = at + 4 & ~3;
        switch (code.get(at) & 0xFF) {
        case 170: /* tableswitch */
            return table - at + 12 + 4 * (code.getInt(table + 8) - code.getInt(table + 4) + 1);
        case 171: /* lookupswitch */
            return table - at + 8 + 8 * code.getInt(table + 4);
        case 196: /* wide */
            return (code.get(at + 1) & 0xFF) == 132 ? 6 : 4;
        default:
            return INSTRUCTION_SIZES.charAt(code.get(at) & 0xFF) - '0';
        }
    }
}
