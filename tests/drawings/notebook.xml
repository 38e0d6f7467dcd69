<?xml version="1.0" standalone="no"?>
<xournal creator="Xournal++ 1.2.2" fileversion="4" future="kept">
<title>Notes</title>
<preview>AAAA</preview>
<page width="800" height="400">
<background type="solid" color="#ffffffff" style="graph" config="m1=40"/>
<layer name="Ink">
<text font="Sans" size="20" x="40" y="40" color="#000000ff">Seeds &amp; soil</text>
<stroke tool="pen" ts="1500" fn="talk.ogg" color="red" width="2 1 1.5 2 2.5">40 90 220 90 220 200 40 200 40 90</stroke>
<stroke tool="pen" color="#3333ccff" width="3" fill="128" style="dash">560 60 740 60 650 200 560 60</stroke>
<teximage text="e^{i\pi}" left="560" top="290" right="700" bottom="340">AAAA</teximage>
</layer>
<layer name="Marks">
<stroke tool="highlighter" color="#ffff007f" width="14" capStyle="butt">40 52 170 52</stroke>
<future kind="unknown"/>
</layer>
</page>
<page width="300" height="300">
<background type="pdf" domain="attach" filename="bg.pdf" pageno="1"/>
<layer>
<stroke tool="pen" color="#000000ff" width="1">200 200 250 260</stroke>
</layer>
</page>
<page width="300" height="300">
<background type="solid" color="white" style="plain"/>
<layer/>
</page>
</xournal>
